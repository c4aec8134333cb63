import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compress, isLoaded } from "@foxglove/wasm-zstd";
import { resolveSkill } from "../../../dist/actors/cell/resolve-skill.js";
import { built, fileOf } from "../../../dist/bench/fuzz/mcap.js";
import { drain, ROOT, SAMPLES } from "../../../dist/bench/fuzz/target.js";
import { openpiReply, timedActions } from "../../../dist/bench/replies.js";
import { inFolder, recoverResults } from "../../../dist/src/campaign/journal.js";
import { openDataset } from "../../../dist/src/check/motion/dataset.js";
import * as reins from "../../../dist/src/index.js";
import { loadRobotModel } from "../../../dist/src/model/load-model.js";
import { meshVertices } from "../../../dist/src/model/mesh.js";
import { buildPreamble } from "../../../dist/src/record/write/preamble.js";
import { decodeFromRuntime } from "../../../dist/src/remote/messages.js";
import { pack } from "../../../dist/src/wires/codecs/msgpack.js";
import {
  call,
  float,
  instance,
  named,
  Pickled,
  pickle,
  tuple,
} from "../../../dist/src/wires/codecs/pickle.js";
import { decodeTimedActions } from "../../../dist/src/wires/lerobot/timed-actions.js";
import * as openpi from "../../../dist/src/wires/openpi.js";
import * as openvla from "../../../dist/src/wires/openvla.js";

const MIB = 2 ** 20;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const lines = (count, make) => times(count, make).join("\n");
const rows = (count, width) => times(count, () => times(width, () => 0.5));
const newFolder = () => mkdtempSync(join(tmpdir(), "reins-limits-"));
const cell = await reins.loadCell("follow");
await isLoaded;

/** The first file's path. A number stands for that many MiB, which take no room on the disk. */
function saved(files, folder = newFolder()) {
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), typeof content === "number" ? "" : content);
    if (typeof content === "number") truncateSync(join(folder, name), content * MIB);
  }
  return join(folder, Object.keys(files)[0]);
}
const folderWith = (files) => join(saved(files), "..");

const yaml = (content) => reins.loadCell(saved({ "cell.yaml": content }));
const model = (files) => loadRobotModel({ file: saved(files), tool: "tool" });
const BODY = '<body name="tool"><joint name="j" range="-1 1"/><geom size="0.1"/></body>';
const mjcf = (world, rest = "", files = {}) =>
  model({ "a.xml": `<mujoco>${rest}<worldbody>${BODY}${world}</worldbody></mujoco>`, ...files });
const JOINT = '<joint name="j" type="continuous"><parent link="base"/><child link="tool"/></joint>';
const urdf = (inTool, rest = "", files = {}) =>
  model({
    "a.urdf": `<robot><link name="base"/><link name="tool">${inTool}</link>${JOINT}${rest}</robot>`,
    ...files,
  });
const meshNamed = (name) => `<collision><geometry><mesh filename="${name}"/></geometry></collision>`;
const fixedLink = (index) =>
  `<link name="l${index}"/><joint name="f${index}" type="fixed"><parent link="base"/><child link="l${index}"/></joint>`;
const dae = (library, scene) =>
  meshVertices("a.dae", Buffer.from(`<COLLADA>${library}<scene>${scene}</scene></COLLADA>`));

/** One action, whose storage has 4 MiB of text in it, and then the same again through the memo. */
function memoBomb() {
  const id = tuple("storage", named("torch", "FloatStorage"), "1", "cpu", 1, null);
  const heads = ["é".repeat(2 * MIB), 0, 0, new Pickled([...id.parts, Buffer.from("Q")]), 0];
  const storage = call(
    named("torch.storage", "_load_from_bytes"),
    Buffer.concat([...heads.map(pickle), Buffer.alloc(12)]),
  );
  const action = call(named("torch._utils", "_rebuild_tensor_v2"), storage, 0, tuple(1), tuple(1));
  const first = instance(named("lerobot.async_inference.helpers", "TimedAction"), {
    timestamp: float(0),
    action,
  });
  return pickle([new Pickled([...first.parts, Buffer.from(`q\0${"h\0".repeat(100_000)}`)])]);
}

async function recordWith(record) {
  const { opening, ...rest } = buildPreamble({ cell, skill: "follow" });
  const file = fileOf([opening.subarray(8), ...Object.values(rest), record]);
  const opened = await reins.openRecord(saved({ "record.mcap": file }));
  await drain(opened.messages());
  throw new Error(opened.problem);
}

/** 1 GiB of zeros, which claims this size. */
function zstdBomb(claimedBytes) {
  const frame = compress(Buffer.alloc(MIB), 1);
  const times0 = { messageStartTime: 0n, messageEndTime: 0n, uncompressedCrc: 0, compression: "zstd" };
  const records = Buffer.concat(times(1024, () => frame));
  return built((builder) =>
    builder.writeChunk({ ...times0, uncompressedSize: BigInt(claimedBytes), records }),
  );
}

async function dataset(change) {
  const folder = newFolder();
  cpSync(join(SAMPLES, "dataset"), folder, { recursive: true });
  change(folder);
  return drain((await openDataset(folder, cell, resolveSkill(cell, "follow").cards[0])).pieces());
}

const REPLICAS = '<replicate count="100"><geom size="1"/></replicate>';
const replicated = (reference, content) =>
  reins.initCell({
    robot: saved({
      "a.xml": `<mujoco><asset><model name="b" file="b.xml"/></asset>
        <worldbody><replicate count="100">${reference}</replicate></worldbody></mujoco>`,
      "b.xml": `<mujoco>${content}</mujoco>`,
    }),
    out: join(newFolder(), "cell.yaml"),
  });

const parquet = (...args) =>
  dataset((folder) =>
    execFileSync(join(ROOT, ".venv/bin/python"), [
      join(import.meta.dirname, "write_parquet.py"),
      join(folder, "data/file-000.parquet"),
      ...args.map(String),
    ]),
  );

const SVG = (side) => `<svg xmlns="http://www.w3.org/2000/svg" width="${side}" height="${side}"/>`;
const unsealed = JSON.stringify({ ...JSON.parse(readFileSync(join(SAMPLES, "bringup.json"))), seal: null });
const journal = (content) => folderWith({ "bringup.json": unsealed, "bringup.journal": content });
const FAR_INDEX = '[["permits",4000000000],{}]\n';
const laughs = (line) => lines(12, (level) => line(level, level + 1));
const REPLY = /over 300000 values, or is nested over 32 deep/;

/** What is past a limit, and what its refusal must say. */
export const PAST = {
  "a cell's size": [() => yaml(1024), /may have 256 KiB/],
  "a cell's nesting": [() => yaml("[".repeat(250_000)), /more than 32 levels/],
  "YAML aliases that multiply": [
    () => yaml(`a0: &a0 [0]\n${laughs((from, to) => `a${to}: &a${to} [${times(9, () => `*a${from}`)}]`)}`),
    /100,?000/,
  ],
  "many YAML aliases": [() => yaml(`a: &a 0\nb: [${times(50_000, () => "*a")}]`), /1,?000/],
  "a story's size": [() => reins.findStory(saved({ "story.yaml": 1024 })), /256 KiB/],
  "a description's size": [() => model({ "a.urdf": 1024 }), /limit is 16 MiB/],
  "an SRDF's size": [() => urdf("", "", { "a.srdf": 1024 }), /limit is 16 MiB/],
  "an included file's size": [
    () => mjcf("", '<include file="b.xml"/>', { "b.xml": 1024 }),
    /limit is 16 MiB/,
  ],
  "a mesh's size": [() => urdf(meshNamed("a.stl"), "", { "a.stl": 1024 }), /limit is 64 MiB/],
  "a mesh that is a pipe": [
    () => {
      const pipe = join(newFolder(), "a.stl");
      execFileSync("mkfifo", [pipe]);
      return urdf(meshNamed(pipe));
    },
    /is missing/,
  ],
  "XML elements": [() => urdf("<a/>".repeat(3e6)), /over 100000 elements/],
  "XML nesting": [() => urdf("<a>".repeat(1e6)), /nested over 100 deep/],
  "XML comments that never end": [
    () => model({ "a.urdf": `<robot>${"<!--".repeat(1e6)}` }),
    /not well-formed/,
  ],
  "XML entities": [
    () =>
      model({
        "a.urdf": `<!DOCTYPE r [${laughs((from, to) => `<!ENTITY a${to} "${`&a${from};`.repeat(9)}">`)}]><robot name="&a12;"/>`,
      }),
    /declares XML entities/,
  ],
  "a URDF's links": [() => urdf("", lines(20_000, fixedLink)), /over 1000 links/],
  "a model that includes itself": [
    () => mjcf("", '<asset><model name="m" file="a.xml"/></asset>'),
    /Break the loop/,
  ],
  "many includes": [
    () =>
      mjcf(
        "",
        '<include file="0.xml"/>',
        Object.fromEntries(
          times(300, (at) => [`${at}.xml`, `<mujoco><include file="${at + 1}.xml"/></mujoco>`]),
        ),
      ),
    /over 256 files/,
  ],
  "models that multiply": [
    () =>
      model(
        Object.fromEntries(
          times(30, (at) => [
            `${at}.xml`,
            `<mujoco><asset>${at < 29 ? lines(2, (copy) => `<model name="m${copy}" file="${at + 1}.xml"/>`) : ""}</asset></mujoco>`,
          ]),
        ),
      ),
    /over 256 files/,
  ],
  "replicas of replicas": [
    () => mjcf(`${'<replicate count="100">'.repeat(4)}<geom size="1"/>${"</replicate>".repeat(4)}`),
    /limit is 1000/,
  ],
  "replicas of an include's replicas": [
    () => replicated('<include file="b.xml"/>', REPLICAS),
    /makes 10000, and the limit is 1000/,
  ],
  "replicas of an attached model's replicas": [
    () => replicated('<attach model="b" body="part" prefix="b"/>', REPLICAS),
    /makes 10000, and the limit is 1000/,
  ],
  "replicas of an include's elements": [
    () => replicated('<include file="b.xml"/>', "<site/>".repeat(1001)),
    /over 100000 elements/,
  ],
  "a grid of bodies": [() => mjcf('<flexcomp name="f" type="grid" count="999 999 999"/>'), /limit is 10000/],
  "a height field": [
    () => mjcf("", '<asset><hfield name="h" nrow="20000" ncol="20000" size="1 1 1 1"/></asset>'),
    /limit is 16777216/,
  ],
  keyframes: [() => mjcf("", '<size nkey="100000000"/>'), /limit is 10000/],
  "COLLADA nodes that multiply": [
    () =>
      dae(
        laughs((from, to) => `<node id="n${from}">${`<instance_node url="#n${to}"/>`.repeat(9)}</node>`),
        '<instance_node url="#n0"/>',
      ),
    /over 100000 parts/,
  ],
  "COLLADA vertices that multiply": [
    () =>
      dae(
        `<source id="p"><float_array>${"1 ".repeat(300_000)}</float_array></source><geometry id="g"><mesh><vertices>${'<input semantic="POSITION" source="#p"/>'.repeat(50_000)}</vertices></mesh></geometry>`,
        '<instance_geometry url="#g"/>',
      ),
    /over 5000000 vertices/,
  ],
  "a pickle's memo": [() => decodeTimedActions(memoBomb()), REPLY],
  "msgpack values": [() => openpi.decodeReply(pack({ actions: rows(1, 400_000) })), REPLY],
  "arrays that add up": [
    () =>
      openpi.decodeReply(
        pack({
          actions: times(50, () => ({
            __ndarray__: true,
            dtype: "|u1",
            shape: [3e5],
            data: Buffer.alloc(3e5),
          })),
        }),
      ),
    REPLY,
  ],
  "JSON nesting": [() => openvla.decodeReply(Buffer.alloc(16 * MIB, "[")), REPLY],
  "an executor message's nesting": [() => decodeFromRuntime(Buffer.alloc(MIB, 0x91)), REPLY],
  "an MCAP record's length": [() => recordWith(Buffer.from("06ffffffffff000000", "hex")), /limit of 64 MiB/],
  "zstd that declares its size": [() => recordWith(zstdBomb(1024 * MIB)), /limit of 64 MiB/],
  "zstd that hides its size": [() => recordWith(zstdBomb(MIB)), /damaged chunk/],
  "a dataset's info": [
    () => dataset((folder) => saved({ "meta/info.json": 1024 }, folder)),
    /limit is 4 MiB/,
  ],
  "parquet rows": [() => parquet(2 ** 20 + 1, 1), /1048577 rows, and the limit is 1048576/],
  "parquet values": [
    () => parquet(1000, 20_001),
    /values in a column, and the limit is 20000000.*row_group_size/,
  ],
  "an image's pixels": [() => reins.readFrame(saved({ "a.svg": SVG(20_000) })), /at most 4096 by 4096/],
  "a promotion's size": [() => reins.readPromotion(saved({ "a.json": 1024 })), /limit is 4 MiB/],
  "a campaign's plan": [() => inFolder(folderWith({ "plan.json": 1024 }), {}, () => {}), /limit is 64 MiB/],
  "a campaign's line": [
    () => drain(recoverResults(folderWith({ "results.jsonl": 1024 }), {})),
    /over 16 MiB/,
  ],
  "a bring-up's manifest": [
    () => reins.readBringup(folderWith({ "bringup.json": 1024 })),
    /limit is 256 MiB/,
  ],
  "a bring-up's journal": [() => reins.audit(journal(1024)), /limit is 256 MiB/],
  "a far index in a journal": [() => reins.explainBringup(journal(FAR_INDEX)), /has no permits\.4000000000/],
  "a far index, in the audit": [() => reins.audit(journal(FAR_INDEX)), /skips an item/],
};

const FOLLOW = readFileSync(join(cell.folder, "follow.yaml"), "utf8").replace(
  "models/",
  `${cell.folder}/models/`,
);
const CHANGE = '[["ending"],null]\n';

/** Each takes a share of its limit, and must be read. */
export const WITHIN = {
  "a cell": (share) => yaml(FOLLOW + "# A remark\n".repeat(share * 23_500)),
  "XML elements": (share) => urdf("", "<gazebo/>".repeat(share * 99_900)),
  "a URDF's links": (share) => urdf("", lines(Math.floor(share * 995), fixedLink)),
  "a binary STL": (share) => {
    const bytes = Buffer.alloc(share * 64 * MIB);
    const triangles = Math.floor((bytes.length - 84) / 50);
    bytes.writeUInt32LE(triangles, 80);
    for (let at = 0; at < triangles; at++) bytes.writeFloatLE(at % 1000, 96 + 50 * at);
    return meshVertices("a.stl", bytes);
  },
  "msgpack lists": (share) => openpi.decodeReply(pack({ actions: rows(share * 1000, 256) })),
  "a msgpack array": (share) => openpi.decodeReply(openpiReply(rows(share * 1000, 300))),
  "JSON lists": (share) => openvla.decodeReply(Buffer.from(JSON.stringify(rows(share * 1000, 256)))),
  "a pickle": (share) => decodeTimedActions(timedActions(rows(share * 1000, 2), 0)),
  "an image": (share) => reins.readFrame(saved({ "a.svg": SVG(4096 * Math.sqrt(share)) })),
  "a journal": (share) => reins.readBringup(journal(CHANGE.repeat(share * 200_000))),
};
