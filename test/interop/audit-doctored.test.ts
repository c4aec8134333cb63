import { audit } from "../../dist/src/index.js";
import { rewritten } from "../audit/doctor.ts";
import { testForgeries } from "../audit/forgeries.ts";

testForgeries(async (run) => audit(await rewritten(run)));
