import { auditInMemory } from "./doctor.ts";
import { testForgeries } from "./forgeries.ts";

testForgeries(auditInMemory);
