import type { Story } from "reins";
import { clean } from "./clean.ts";

export const stories: Story[] = [...clean];
