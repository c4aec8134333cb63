/** What a supervised run belongs to. A permit for anything else is refused. */
export interface Supervision {
  readonly bringup: string;
  readonly configGeneration: number;
  readonly robotEpoch: number;
}

/** A supervisor's word that all evidence is current. A renewal repeats the serial. */
export interface Permit extends Supervision {
  readonly serial: number;
}

export type PermitNews =
  /** It lasts `forMs` from the tick that takes it. */
  | { readonly kind: "granted"; readonly permit: Permit; readonly forMs: number }
  /** `node` is the one at fault, and `why` a sentence that names it. With `interrupted`, none is at fault. */
  | { readonly kind: "revoked"; readonly node: string; readonly why: string; readonly interrupted?: boolean };
