import { describe } from "vitest";
import { contactChart } from "../../machines/contact.ts";
import { answers, faultOf, finding, granted, STAYS } from "./table.ts";

const sensed = ["soft", "touch.sensed"];
const touching = [...sensed, "touch.confirmed"];
const inserting = [...touching, "part.aligned"];
const soft = "CONTACT_CONFIRMED";
const trouble = { "hole.missed": "SEARCH", "part.wedged": "UNWEDGE" };

describe("contact goes from approach to seat, and from any of those to retreat", () => {
  answers(contactChart, {
    events: {
      soft: granted({ mode: "admittance" }),
      stiff: granted({ mode: "position" }),
      anomaly: { type: "anomaly", finding },
    },
    always: { stiff: "IDLE", anomaly: ["RETREAT", faultOf(finding)] },
    rows: {
      IDLE: [[], { soft: "APPROACH", anomaly: STAYS }],
      APPROACH: [["soft"], { "touch.sensed": "CONTACT_CANDIDATE" }],
      CONTACT_CANDIDATE: [sensed, { "touch.confirmed": "CONTACT_CONFIRMED", "touch.faded": "APPROACH" }],
      CONTACT_CONFIRMED: [
        touching,
        { "part.misaligned": "ALIGN", "part.aligned": "INSERT", "touch.faded": "APPROACH" },
      ],
      ALIGN: [[...touching, "part.misaligned"], { "part.aligned": "INSERT", ...trouble, soft }],
      INSERT: [inserting, { "part.misaligned": "ALIGN", "part.seated": "SEATED", ...trouble, soft }],
      SEARCH: [[...inserting, "hole.missed"], { "hole.found": "ALIGN", soft }],
      UNWEDGE: [[...inserting, "part.wedged"], { "part.freed": "ALIGN", soft }],
      SEATED: [[...inserting, "part.seated"], { soft }],
      RETREAT: [["soft", "anomaly"], { soft: "APPROACH", anomaly: STAYS }],
    },
  });
});
