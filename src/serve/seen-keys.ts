const KEYS_KEPT = 4096;

/** The newest idempotency keys that an executor has accepted. They outlive a connection. */
export class SeenKeys extends Set<string> {
  constructor(private readonly onKey: (key: string) => void = () => undefined) {
    super();
  }

  override add(key: string): this {
    super.add(key);
    const [oldest] = this;
    if (this.size > KEYS_KEPT) this.delete(oldest);
    this.onKey(key);
    return this;
  }
}
