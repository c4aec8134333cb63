import { Fog, Scene, Sphere, Vector3, WebGLRenderer } from "three";
import type { Moment, RunInfo } from "../../protocol.ts";
import { type Surface, themeValue } from "../canvas.ts";
import { Materials } from "./materials.ts";
import { Path } from "./path.ts";
import { PROPOSED, SENT } from "./path-strokes.ts";
import { Robot } from "./robot.ts";
import { Surroundings } from "./surroundings.ts";
import { type Move, Viewpoint } from "./viewpoint.ts";

export type Shot = "robot" | "tool";

const CLOSE_UP_RADIUS_M = 0.06;
/** Room around the robot as it first stood, for it to move in. */
const ELBOW_ROOM = 1.1;

/** The 3D picture. It is painted only after a change, and at most once a frame. */
export class Stage {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly fog = new Fog("white");
  private readonly materials = new Materials();
  private readonly paths = [new Path(PROPOSED, 1), new Path(SENT, 2)];
  private readonly robot: Robot;
  private readonly surroundings: Surroundings;
  private readonly viewpoint: Viewpoint;
  private readonly onScale: (pxPerM: number) => void;
  private readonly hasBase: boolean;
  /** What the wide shot frames, in the arm's frame. */
  private extent: Sphere | null = null;
  private shot: Shot = "robot";
  private moment: Moment | null = null;
  private size = { width: 0, height: 0 };
  private frame: number | null = null;

  constructor(
    canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    info: RunInfo,
    onScale: (pxPerM: number) => void,
  ) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.autoUpdate = false;
    this.robot = new Robot(info, this.materials);
    this.surroundings = new Surroundings(info.scene, this.materials);
    this.viewpoint = new Viewpoint(canvas, () => this.repaint());
    this.onScale = onScale;
    this.hasBase = info.hasBase;
    this.scene.fog = this.fog;
    this.scene.add(this.robot.root, this.surroundings.root, ...this.paths.map(({ line }) => line));
    canvas.addEventListener("webglcontextrestored", () => {
      this.renderer.shadowMap.needsUpdate = true;
      this.repaint();
    });
  }

  show(moment: Moment, surface: Surface): void {
    this.moment = moment;
    this.resize(surface);
    this.followTheme();
    this.robot.pose(moment);
    this.surroundings.pose(moment);
    this.paths[0].set(moment.proposedPath);
    this.paths[1].set(moment.sentPath);
    if (!this.extent) this.take(this.shot);
    this.widen(moment);
    this.viewpoint.follow(this.subject(this.shot));
    this.surroundings.centreOn(this.subject("robot"));
    this.renderer.shadowMap.needsUpdate = true;
    this.repaint();
  }

  /** Frames the shot afresh. */
  take(shot: Shot): void {
    this.shot = shot;
    this.extent = this.robot.bounds().getBoundingSphere(new Sphere());
    this.extent.radius *= ELBOW_ROOM;
    this.robot.root.worldToLocal(this.extent.center);
    if (this.moment) this.widen(this.moment);
    this.viewpoint.frame(this.subject(shot));
  }

  move(move: Move): void {
    this.viewpoint.move(move);
  }

  close(): void {
    if (this.frame !== null) cancelAnimationFrame(this.frame);
    this.viewpoint.close();
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  /** The wide shot only ever widens, so that it does not pump as the arm moves. */
  private widen({ proposedPath, sentPath }: Moment): void {
    const { root } = this.robot;
    const body = this.robot.bounds().getBoundingSphere(new Sphere());
    root.worldToLocal(body.center);
    this.extent?.union(body);
    // A drive's path is metres long, and would leave the robot a speck.
    if (this.hasBase) return;
    for (const point of [...proposedPath, ...sentPath].flat())
      this.extent?.union(new Sphere(root.worldToLocal(new Vector3(...point)), CLOSE_UP_RADIUS_M));
  }

  private subject(shot: Shot): Sphere {
    if (shot === "tool" || !this.extent) return new Sphere(this.robot.toolPoint(), CLOSE_UP_RADIUS_M);
    return this.extent.clone().applyMatrix4(this.robot.root.matrixWorld);
  }

  private resize({ width, height }: Surface): void {
    if (width === this.size.width && height === this.size.height) return;
    this.size = { width, height };
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.viewpoint.camera.aspect = width / height;
    this.viewpoint.camera.updateProjectionMatrix();
  }

  private followTheme(): void {
    this.fog.color.set(themeValue("wash"));
    this.scene.background = this.fog.color;
    for (const themed of [this.materials, ...this.paths]) themed.followTheme();
  }

  private repaint(): void {
    this.frame ??= requestAnimationFrame(() => {
      const { camera, distanceM } = this.viewpoint;
      const pxPerM = this.viewpoint.pxPerM(this.size.height);
      const { radius } = this.subject("robot");
      this.frame = null;
      // The floor fades out behind the robot. In the close-up all but the paths is half faded, so that they stand out.
      const [before, after] = this.shot === "tool" ? [-4 * distanceM, 4 * distanceM] : [radius, 6 * radius];
      Object.assign(this.fog, { near: distanceM + before, far: distanceM + after });
      for (const path of this.paths) path.scaleDashes(pxPerM);
      this.renderer.render(this.scene, camera);
      this.onScale(pxPerM);
    });
  }
}
