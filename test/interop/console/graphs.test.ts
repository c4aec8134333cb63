import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CHARTS } from "../../../machines/routing.ts";
import { reins, scratch } from "../../cli/reins.ts";
import { packets, started } from "../bringup/sites.ts";
import { PATIENCE, serve, useBrowser } from "./browser.ts";

const open = useBrowser();
const run = join(scratch, "graphs");
const endings: (() => unknown)[] = [];
let served: Awaited<ReturnType<typeof serve>>;
let upset: Awaited<ReturnType<typeof serveUpset>>;

async function serveFolder(folder) {
  const server = await serve("view", folder);
  endings.push(server.stop);
  return server;
}

async function serveMission() {
  await reins("run", "deliver", "--out", run);
  return serveFolder(run);
}

/** A bring-up whose dashboard dies while the robot moves. */
async function serveUpset() {
  const { site, up } = await started({ onTestFinished: (end) => endings.push(end) });
  await site.moving();
  site.signal(site.pidOf("dashboard"), "SIGKILL");
  await site.until("the restart", () => site.manifest.nodes.dashboard.lives.length > 1);
  await up.close();
  return { nodes: Object.keys(site.manifest.nodes), ...(await serveFolder(site.out)) };
}

beforeAll(async () => {
  [served, upset] = await Promise.all([serveMission(), serveUpset()]);
}, 60_000);
afterAll(async () => {
  for (const end of endings.toReversed()) await end();
});

const region = (page, name) => page.getByRole("region", { name, exact: true });
const textOf = (locator) => expect.poll(() => locator.textContent(), PATIENCE);
const cursorOf = (page) =>
  expect.poll(
    async () => Number(await page.getByRole("slider", { name: "Cursor", exact: true }).inputValue()),
    PATIENCE,
  );

/** Each drawn state's place on the screen, by its path. */
async function boxesIn(panel) {
  await panel.locator("[data-node]").first().waitFor();
  return panel
    .locator("[data-node]")
    .evaluateAll((nodes) =>
      Object.fromEntries(nodes.map((node) => [node.dataset.node, node.getBoundingClientRect().toJSON()])),
    );
}

const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const holds = (a, b) => a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;

function misplaced(boxes) {
  const paths = Object.keys(boxes);
  return paths.flatMap((one, at) =>
    paths
      .slice(at + 1)
      .filter((other) =>
        other.startsWith(`${one}.`) ? !holds(boxes[one], boxes[other]) : meet(boxes[one], boxes[other]),
      )
      .map((other) => `${one} and ${other}`),
  );
}

test("the keyboard reaches every chart, and each has all its states and arrows, with none on another", async () => {
  const { charts } = await (await fetch(`${served.url}api/run`)).json();
  const page = await open(served.url);
  await page.getByRole("tab", { selected: true }).focus();
  for (const name of CHARTS) {
    const panel = page.getByRole("tabpanel", { name: new RegExp(`^${name} `) });
    const boxes = await boxesIn(panel);
    const { states, edges } = charts[name];
    expect(Object.keys(boxes)).toEqual(expect.arrayContaining(states.map(({ path }) => path)));
    expect(misplaced(boxes)).toEqual([]);
    const arrows = await panel
      .locator("[data-edge]:has(polygon)")
      .evaluateAll((all) => all.map(({ dataset }) => dataset.edge));
    expect(arrows).toEqual(expect.arrayContaining(edges.map(({ from, to }) => `${from} → ${to}`)));
    await page.keyboard.press("ArrowDown");
  }
  await textOf(page.locator("[role=tab]:focus")).toMatch(/^task /);
}, 60_000);

test("a mission's step moves the cursor, and the active state and its guard follow", async () => {
  const moves = (await packets(run, "transition")).filter(({ machine }) => machine === "task");
  const page = await open(served.url);
  const [mission, chart] = [region(page, "Mission"), page.getByRole("tabpanel")];
  for (const card of ["lift", "to-place", "release"]) {
    const { t, fromPath, toPath, guard } = moves.find(({ toPath }) => toPath.endsWith(`.${card}`));
    await mission
      .getByRole("button", { name: new RegExp(`^${card} .* s$`) })
      .first()
      .click();
    await cursorOf(page).toBe(t);
    await textOf(mission.locator("[aria-current=step] b")).toBe(card);
    await textOf(page.getByRole("tab", { selected: true })).toBe(`task ${toPath}`);
    await textOf(chart.locator(`[data-node="${toPath}"] text`)).toBe(`● ${card}`);
    const label = await chart.locator(".graph-label[data-tone=taken] tspan").allTextContents();
    expect(label.join(" ")).toBe(`evidence [${guard}]`);
    expect(await chart.locator("[data-edge][data-tone=taken]").getAttribute("data-edge")).toBe(
      `${fromPath} → ${toPath}`,
    );
    // Both at once, since other panels may still be loading and moving the page.
    const [view, state] = await chart
      .locator(`.graph-view, [data-node="${toPath}"]`)
      .evaluateAll((both) => both.map((element) => element.getBoundingClientRect().toJSON()));
    expect(holds(view, state), JSON.stringify({ view, state })).toBe(true);
  }
}, 60_000);

test("the bring-up's graph shows a node's failure at its moment", async () => {
  const panel = region(await open(upset.url), "Bring-up");
  const boxes = await boxesIn(panel);
  expect(Object.keys(boxes).sort()).toEqual(upset.nodes.toSorted());
  expect(misplaced(boxes)).toEqual([]);
  await panel
    .getByRole("listitem")
    .filter({ hasText: /dashboard ✕ FAILING.*SIGKILL/ })
    .getByRole("button")
    .click();
  await textOf(panel.locator("[data-node=dashboard] text")).toMatch(/FAILING|BACKING_OFF/);
  await textOf(panel.locator("[data-node=robot] text")).toMatch(/robot.*bridge.*READY/);
});
