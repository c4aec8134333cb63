import { testStories } from "./play.ts";

await testStories(1, 2);
