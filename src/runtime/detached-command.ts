import { copyOf } from "../../actors/numbers.ts";
import type { CommandPacket } from "../../actors/packets.ts";

type Scalars<Packet> = {
  [Key in keyof Packet as NonNullable<Packet[Key]> extends object ? never : Key]: Packet[Key];
};

/** What `detached` gives, several times as fast, since it sees one shape only. */
export function detachedCommand(command: CommandPacket): CommandPacket {
  const { offer, proposed, projected, sent, torque, base, demand } = command;
  return {
    // With this type, a new field that needs a copy and gets none does not compile.
    ...(command as Scalars<CommandPacket>),
    offer: offer && { ...offer },
    proposed: proposed && copyOf(proposed),
    projected: projected && copyOf(projected),
    sent: copyOf(sent),
    torque: torque && copyOf(torque),
    base: base && [...base],
    demand: demand && copyOf(demand),
  };
}
