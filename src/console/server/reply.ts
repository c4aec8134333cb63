import type { ServerResponse } from "node:http";

export interface Content {
  readonly type: string;
  readonly body: Buffer;
}

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

const HEADERS = {
  allow: "GET, HEAD",
  "cache-control": "no-store",
  "content-security-policy": POLICY.join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

export function json(value: unknown): Content {
  return { type: "application/json", body: Buffer.from(JSON.stringify(value)) };
}

export function reply(response: ServerResponse, status: number, { type, body }: Content): void {
  response.writeHead(status, { ...HEADERS, "content-type": type, "content-length": body.length }).end(body);
}
