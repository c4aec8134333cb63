import { testStories } from "./play.ts";

await testStories(0, 2);
