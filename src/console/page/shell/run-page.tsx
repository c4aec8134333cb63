import { useEffect, useRef, useState } from "preact/hooks";
import type { ChartName } from "../../../../machines/routing.ts";
import type { RunInfo, RunStatus } from "../../protocol.ts";
import { Timeline } from "../timeline/timeline.tsx";
import type { PanelProps } from "../view.ts";
import { CauseBanner } from "./cause.tsx";
import { Details } from "./details.tsx";
import { Notice, RunHeader } from "./header.tsx";
import { Help } from "./help.tsx";
import { type Controls, useKeys } from "./keys.ts";
import { linkedNumber, linkTo } from "./link.ts";
import { OwnerStates } from "./owner-states.tsx";
import { lowerPanels, Panel } from "./panel.tsx";
import { clamp } from "./ranges.ts";
import { type Cursor, useCursor } from "./use-cursor.ts";
import { usePlayer } from "./use-player.ts";
import { useReply } from "./use-reply.ts";
import { useSeek } from "./use-seek.ts";

/** Browsers limit how often the address may change. */
const LINK_AFTER_MS = 200;

interface Props {
  readonly info: RunInfo;
  readonly status: RunStatus;
  readonly error: string | undefined;
}

function useAddress(cursor: Cursor, joint: number): void {
  const link = linkTo(cursor.isPinned ? cursor : null, joint);
  useEffect(() => {
    const timer = setTimeout(() => history.replaceState(null, "", link), LINK_AFTER_MS);
    return () => clearTimeout(timer);
  }, [link]);
}

function useView(info: RunInfo, status: RunStatus, cursor: Cursor): PanelProps & { error?: string } {
  const { range, cursorMs, setCursor, setRange } = cursor;
  const [joint, setJoint] = useState(() =>
    clamp(Math.round(linkedNumber("joint") ?? 0), 0, info.joints.length - 1),
  );
  const [chart, setChart] = useState<ChartName>("task");
  const read = `${status.state} ${status.readShare}`;
  const buckets = clamp(Math.round(innerWidth / 3), 200, 800);
  const version = `${read} ${Math.min(status.endMs, range.toMs)}`;
  const stretch = useReply("stretch", { ...range, buckets, joint }, { version });
  const moment = useReply("moment", { t: cursorMs }, { version: read });
  useAddress(cursor, joint);
  return {
    ...{ info, status, range, cursorMs, joint, chart, setCursor, setRange, setJoint, setChart },
    stretch: stretch.reply ?? null,
    moment: moment.reply ?? null,
    error: stretch.error ?? moment.error,
  };
}

export function RunPage({ info, status, error }: Props) {
  const cursor = useCursor(status);
  const view = useView(info, status, cursor);
  const help = useRef<HTMLDialogElement>(null);
  const [note, setNote] = useState({ text: "", atMs: 0 });
  const controls: Controls = {
    cursor,
    player: usePlayer(cursor, status.state === "live"),
    seek: useSeek(cursor, (text, atMs) => setNote({ text, atMs })),
    tickMs: 1000 / info.rateHz,
    causeMs: status.cause?.t ?? null,
    showHelp: () => help.current?.showModal(),
  };
  useKeys(controls);

  const isDrawn = view.stretch !== null && view.moment !== null;
  useEffect(() => {
    document.title = `${info.story?.name ?? info.cell} · Reins`;
    document.body.dataset.ready = String(isDrawn);
  }, [isDrawn]);

  const noteHere = note.atMs === cursor.cursorMs ? note.text : "";
  const trouble = error ?? view.error;
  return (
    <>
      <RunHeader info={info} status={status} />
      <main class="run">
        {trouble && <Notice title="This picture may be out of date.">{trouble}</Notice>}
        {status.problem !== null && <Notice title="The record is incomplete.">{status.problem}</Notice>}
        <CauseBanner {...view} />
        <div class="bench">
          <Timeline view={view} controls={controls} note={trouble ? "▲ Out of date" : noteHere} />
          <OwnerStates {...view} />
          <div class="side">
            <div class="side-stack">
              <Details {...view} />
              <Panel name="scene" view={view} />
            </div>
          </div>
          {lowerPanels(status).map((name) => (
            <Panel key={name} name={name} view={view} />
          ))}
        </div>
      </main>
      <Help dialog={help} />
    </>
  );
}
