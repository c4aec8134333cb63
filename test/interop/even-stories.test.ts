import { testStoryRecords } from "../stories/play.ts";

await testStoryRecords(0, 2);
