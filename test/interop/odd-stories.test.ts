import { testStoryRecords } from "../stories/play.ts";

await testStoryRecords(1, 2);
