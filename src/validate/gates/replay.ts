import { clockLayer, frameLayer } from "../../record/explain/sensor-layers.ts";
import { readStretch } from "../../record/explain/stretch.ts";
import { openRecord } from "../../record/reader.ts";
import { type Finding, forcePlot, type Gate, SHOWN } from "../gate.ts";

/** Reads a run's sensor samples back from its record. Nothing that the controller made of them counts. */
export const replayGate: Gate = {
  title: "Replay with no controller",
  plan: (setting) => ({
    runs: [{ name: "replay", ...SHOWN }],
    async judge([run], recordOf) {
      const plots = [forcePlot(run, setting)];
      const record = run.outcome === "threw" ? null : await openRecord(recordOf(run));
      const stretch = record && (await readStretch(record, Infinity));
      if (!stretch || !record.complete) {
        const detail = record?.problem ?? run.problems[0] ?? "The run never came near contact.";
        return { findings: [{ name: "the record", passed: false, detail, run }], plots };
      }
      const { maxAgeMs } = setting.contact.wrench;
      const lateMs = stretch.maxAgeMs + (stretch.fit?.lagMs ?? 0);
      const [clock, frame] = [clockLayer(stretch), frameLayer(stretch)];
      const findings: Finding[] = [
        { name: "clocks", passed: !clock.atFault, detail: clock.evidence, run },
        {
          name: "sample age",
          passed: lateMs <= maxAgeMs,
          detail: `Samples were at most ${lateMs} ms old. The limit is ${maxAgeMs} ms.`,
          run,
        },
        {
          name: "frames and units",
          passed: stretch.fit !== null && !frame.atFault,
          detail: frame.evidence,
          run,
        },
      ];
      return { findings, plots };
    },
  }),
};
