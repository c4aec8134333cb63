export { chartModels } from "./chart-models.ts";
export { type Coverage, coverageOf } from "./coverage.ts";
export { declaredStates, declaredTransitions } from "./declared.ts";
export { type Exploration, explore, type Step } from "./explore.ts";
export { type Abstraction, type ChartModel, labelOf } from "./model.ts";
export { type Move, stateOf, watchMoves } from "./moves.ts";
export { type Path, type PathOptions, pathsThrough } from "./paths.ts";
