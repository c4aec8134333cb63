import { useState } from "preact/hooks";
import { seconds } from "../format.ts";
import { type Controls, PAN_STEP, ZOOM_STEP } from "../shell/keys.ts";
import { LANDMARKS, type Landmark } from "../shell/use-seek.ts";

const SPEEDS = [0.1, 0.25, 1, 4, 16];
const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  previous: "M4 4v8M12 4L7 8l5 4",
  next: "M12 4v8M4 4l5 4-5 4",
  left: "M13 8H3M7 4L3 8l4 4",
  right: "M3 8h10M9 4l4 4-4 4",
  minus: "M3 8h10",
  plus: "M3 8h10M8 3v10",
  whole: "M5 3H2v10h3M11 3h3v10h-3M6 8h4",
};

function Tool({ name, icon, act }: { name: string; icon: keyof typeof ICONS; act(): void }) {
  return (
    <button type="button" class={`tool tool-${icon}`} aria-label={name} title={name} onClick={act}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

function Jumps({ seek }: Pick<Controls, "seek">) {
  const [landmark, setLandmark] = useState<Landmark>("chunk");
  return (
    <span class="tools">
      <Tool name={`Previous ${landmark}`} icon="previous" act={() => seek(landmark, -1)} />
      <select aria-label="Jump by" onChange={(event) => setLandmark(event.currentTarget.value as Landmark)}>
        {LANDMARKS.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <Tool name={`Next ${landmark}`} icon="next" act={() => seek(landmark, 1)} />
    </span>
  );
}

export function Toolbar({ controls, isLive, note }: { controls: Controls; isLive: boolean; note: string }) {
  const { cursor, player } = controls;
  return (
    <div class="toolbar">
      <span class="tools">
        <Tool
          name={player.isPlaying ? "Pause" : "Play"}
          icon={player.isPlaying ? "pause" : "play"}
          act={player.toggle}
        />
        <select
          aria-label="Speed"
          value={player.speed}
          onChange={(event) => player.setSpeed(Number(event.currentTarget.value))}
        >
          {SPEEDS.map((speed) => (
            <option key={speed} value={speed}>
              {speed}×
            </option>
          ))}
        </select>
      </span>
      <strong class="readout">{seconds(cursor.cursorMs)}</strong>
      {isLive && (
        <button type="button" class="follow" aria-pressed={cursor.isFollowing} onClick={cursor.release}>
          {cursor.isFollowing ? "● Following" : "Back to live"}
        </button>
      )}
      <span class="toolbar-note muted" role="status">
        {note}
      </span>
      <Jumps seek={controls.seek} />
      <span class="tools">
        <Tool name="Pan earlier" icon="left" act={() => cursor.pan(-PAN_STEP)} />
        <Tool name="Zoom out" icon="minus" act={() => cursor.zoom(ZOOM_STEP)} />
        <Tool name="Show the whole run" icon="whole" act={() => cursor.setRange(cursor.whole)} />
        <Tool name="Zoom in" icon="plus" act={() => cursor.zoom(1 / ZOOM_STEP)} />
        <Tool name="Pan later" icon="right" act={() => cursor.pan(PAN_STEP)} />
      </span>
      <button type="button" class="keys-button" onClick={controls.showHelp}>
        Keys
      </button>
    </div>
  );
}
