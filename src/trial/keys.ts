import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, type KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { InputError, messageOf } from "../errors.ts";

const configFolder = (): string => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "reins");
const trustedFolder = (): string => join(configFolder(), "trusted");
const defaultKeyFile = (): string => join(configFolder(), "signing-key.pem");

export function fingerprintOf(publicKey: KeyObject): string {
  return hash("sha256", publicKey.export({ type: "spki", format: "der" })).slice(0, 32);
}

/** The error of a failed parse is dropped, so that no part of a key can reach a message. */
function ed25519(parse: () => KeyObject): KeyObject | null {
  try {
    const key = parse();
    return key.asymmetricKeyType === "ed25519" ? key : null;
  } catch {
    return null;
  }
}

function publicKeyOf(pem: string, place: string): KeyObject {
  const key = ed25519(() => createPublicKey(pem));
  if (key) return key;
  throw new InputError(`${place} is no Ed25519 public key. Give the text of one in PEM form.`);
}

/** The host's keys if it gives any list, and else those in the user's config folder. */
export async function trustedKeysOf(given: readonly string[] | undefined): Promise<KeyObject[]> {
  if (given) return given.map((pem, index) => publicKeyOf(pem, `trial.trustedKeys[${index}]`));
  const folder = trustedFolder();
  const names = existsSync(folder) ? await readdir(folder) : [];
  const files = names.filter((name) => name.endsWith(".pem")).map((name) => join(folder, name));
  return Promise.all(files.map(async (file) => publicKeyOf(await readFile(file, "utf8"), file)));
}

const isInside = (path: string, folder: string): boolean =>
  join(resolve(path), sep).startsWith(join(resolve(folder), sep));

/** A project gets copied and committed. A cell that lies in the home folder itself is no project. */
function requireOutside(file: string, projectFolder: string): void {
  if (!isInside(file, projectFolder) || isInside(homedir(), projectFolder)) return;
  throw new InputError(`${file} lies in the cell's folder. Keep the signing key outside the project.`);
}

/** Makes a key that only this user can read, and trusts it on this computer. It replaces none. */
export async function makeKey(
  projectFolder: string,
  file = defaultKeyFile(),
): Promise<{ keyFile: string; publicKeyFile: string }> {
  requireOutside(file, projectFolder);
  if (existsSync(file)) throw new InputError(`${file} exists already. Leave out --new-key to sign with it.`);
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const publicKeyFile = join(trustedFolder(), `${fingerprintOf(publicKey)}.pem`);
  try {
    await mkdir(trustedFolder(), { recursive: true, mode: 0o700 });
    await writeFile(file, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600, flag: "wx" });
    await writeFile(publicKeyFile, publicKey.export({ type: "spki", format: "pem" }));
  } catch (error) {
    throw new InputError(`The key cannot be saved (${messageOf(error)}). Choose another place.`);
  }
  return { keyFile: file, publicKeyFile };
}

export async function readSigningKey(projectFolder: string, file = defaultKeyFile()): Promise<KeyObject> {
  requireOutside(file, projectFolder);
  const pem = await readFile(file, "utf8").catch((error) => {
    throw new InputError(`There is no signing key to read (${messageOf(error)}). Add --new-key to make one.`);
  });
  if ((await stat(file)).mode & 0o077)
    throw new InputError(`${file} is open to other users. Set its mode to 600.`);
  const key = ed25519(() => createPrivateKey(pem));
  if (key) return key;
  throw new InputError(`${file} is no Ed25519 private key in PEM form. Name another with --key.`);
}
