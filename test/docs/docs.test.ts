import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { REASONS, RESPONSES } from "../../machines/reasons.ts";

const root = join(import.meta.dirname, "../..");
const row = (...cells: string[]) => `| ${cells.join(" | ")} |`;

it("the fallback page lists the reason table as it is", async () => {
  const page = join(root, "docs/fallback.md");
  const [prose] = readFileSync(page, "utf8").split("## Responses");
  const lines = [
    "## Responses\n",
    row("Response", "Queue", "Command", "Recovery needs"),
    "|---|---|---|---|",
    ...Object.entries(RESPONSES).map(([name, r]) => row(`\`${name}\``, r.queue, r.command, r.recovery)),
    "\n## Reasons\n",
    row("Code", "Owner", "Response", "Trigger", "What to change"),
    "|---|---|---|---|---|",
    ...Object.entries(REASONS).map(([code, r]) => {
      const marks = `${r.debounce === "queue" ? " ¹" : ""}${r.selfRecovers ? " ²" : ""}`;
      const response = r.response === "NOTE" ? "None" : `\`${r.response}\``;
      return row(`\`${code}\``, r.owner, response + marks, r.trigger, r.advice);
    }),
  ];
  await expect(`${prose}${lines.join("\n")}\n`).toMatchFileSnapshot(page);
});

it("every link in the docs leads to a file, and to a heading in it", () => {
  const manual = readdirSync(join(root, "docs")).filter((file) => file.endsWith(".md"));
  const pages = ["README.md", "CHANGELOG.md", ...manual.map((file) => `docs/${file}`)];
  const slug = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w\- ]/g, "")
      .trim()
      .replaceAll(" ", "-");
  const broken = pages.flatMap((page) =>
    [...readFileSync(join(root, page), "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const file = path ? join(root, dirname(page), path) : join(root, page);
        if (!existsSync(file)) return `${page} ${link}`;
        const headings = anchor ? (readFileSync(file, "utf8").match(/^#+ .*/gm) ?? []) : [];
        return !anchor || headings.map(slug).includes(anchor) ? [] : `${page} ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
