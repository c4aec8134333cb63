import { judge } from "../judge.ts";
import { atMost, median, newFolder } from "../measure.ts";
import { peakMemoryMb } from "../peak-memory.ts";

// The peak resident memory of `reins run follow`, recording on, for one length and for ten times that.

async function peakMb(durationS: number): Promise<number> {
  const peaks = [];
  const records = [newFolder(), newFolder(), newFolder()];
  for (const record of records)
    peaks.push(await peakMemoryMb("run", "follow", "--duration", `${durationS}`, "--out", record, "--json"));
  // One seed on the virtual clock: all three sent the same commands.
  await judge(records[0]);
  return median(peaks);
}

const [short, long, longest] = [await peakMb(6), await peakMb(60), await peakMb(600)];
const compare = (name: string, a: number, b: number) =>
  atMost(`peak memory, ${name}`, a / b, 1.1, `${a.toFixed(0)} MB against ${b.toFixed(0)} MB`);
console.log(JSON.stringify([compare("60 s / 6 s", long, short), compare("600 s / 60 s", longest, long)]));
