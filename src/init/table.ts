import { Body } from "../../actors/geometry/clearance/body.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { carry, rotateBack } from "../../actors/geometry/transform.ts";
import { vector } from "../../actors/geometry/vector.ts";
import { jointedLinks } from "./anatomy.ts";
import type { Survey } from "./survey.ts";

const GAP_MM = 1;

function bottomM(body: Body, kinematics: Kinematics): number {
  const [place, down, point] = [body.place(kinematics), vector(), vector()];
  rotateBack(place, Float64Array.of(0, 0, -1), down);
  body.convex.support(down, point);
  carry(place, point, point);
  return point[2] - body.convex.paddingM;
}

/** The height of a plane just under the base. Null for an arm that hangs from its base. */
export function tableHeightM({ model, floorM }: Survey): number | null {
  const kinematics = new Kinematics(model);
  const heightM = (link: number): number => kinematics.linkTransform(link)[11];
  const first = model.links.findIndex(({ joint }) => joint);
  const mountM = heightM(model.links[first].parent);
  const bottomsM = model.links.flatMap(({ name, solids }, link) =>
    jointedLinks(model, link).length > 0
      ? []
      : solids.map((solid) => bottomM(new Body(name, link, solid), kinematics)),
  );
  if (heightM(first) < mountM - 0.01) return null;
  return Math.max(floorM, (Math.floor(1000 * Math.min(mountM, ...bottomsM)) - GAP_MM) / 1000);
}
