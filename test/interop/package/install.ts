import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** A user's shell in a new folder, with `tools` first on its path and nothing of the checkout's. */
export class Folder {
  readonly env: NodeJS.ProcessEnv;

  constructor(
    readonly path: string,
    tools = dirname(process.execPath),
  ) {
    mkdirSync(path, { recursive: true });
    const outside = (process.env.PATH ?? "").split(delimiter).filter((bin) => !bin.includes("node_modules"));
    const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_(ENV|PATH)$)/.test(name));
    this.env = {
      ...Object.fromEntries(inherited),
      PATH: [tools, ...outside].join(delimiter),
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
    };
  }

  at = (...parts: string[]) => join(this.path, ...parts);

  write(file: string, content: string | object) {
    mkdirSync(dirname(this.at(file)), { recursive: true });
    writeFileSync(this.at(file), typeof content === "string" ? content : JSON.stringify(content));
  }

  run(program: string, ...args: string[]) {
    return promisify(execFile)(program, args, { cwd: this.path, env: this.env }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
  }

  /** For work that takes much CPU, since other test files keep real time meanwhile. */
  runGently = (...command: string[]) => this.run("nice", "-n", "5", ...command);

  /** `--no` keeps npx from fetching a stranger's package of the same name. */
  reins = (...args: string[]) => this.run("npx", "--no", "--", "reins", ...args);

  async install(packages: string[], fields = {}) {
    this.write("package.json", { type: "module", ...fields });
    await this.runGently("npm", "install", ...packages);
  }
}

/** Commits the work tree as it is now, with nothing installed or built. */
export async function commitCopy(clone: Folder) {
  const { stdout } = await clone.run("git", "-C", ROOT, "ls-files", "-zco", "--exclude-standard");
  for (const file of stdout.split("\0").filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), clone.at(file));
  await clone.run("git", "init");
  await clone.run("git", "add", ".");
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"];
  await clone.run("git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Copy");
}
