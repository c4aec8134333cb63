import type { Stroke } from "../stroke.tsx";

// The proposed path is the wider and lies below, so it shows even where the sent one covers it.
export const PROPOSED: Stroke = { colour: "proposed", widthPx: 6, dashPx: [7, 5] };
export const SENT: Stroke = { colour: "sent", widthPx: 2.5, dashPx: [] };
