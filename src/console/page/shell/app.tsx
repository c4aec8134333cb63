import "./shell.css";
import type { RunInfo, RunStatus } from "../../protocol.ts";
import { STORY } from "./api.ts";
import { Gallery } from "./gallery.tsx";
import { Header, Notice } from "./header.tsx";
import { RunPage } from "./run-page.tsx";
import { useReply } from "./use-reply.ts";

const mayChange = ({ state, readShare }: RunStatus): boolean => state === "live" || readShare < 1;

function Waiting({ error }: { error: string | undefined }) {
  return (
    <>
      <Header />
      <main class="waiting">
        {error ? (
          <Notice title="There is nothing to show.">{error}</Notice>
        ) : (
          <p role="status">{STORY === null ? "Opening the run…" : `Playing ${STORY}…`}</p>
        )}
      </main>
    </>
  );
}

function Run({ info }: { info: RunInfo }) {
  const { reply, error } = useReply("status", {}, { pollWhile: mayChange });
  return reply ? <RunPage info={info} status={reply} error={error} /> : <Waiting error={error} />;
}

function RunOrGallery() {
  const { reply, error } = useReply("run", {});
  if (reply === undefined) return <Waiting error={error} />;
  return reply === null ? <Gallery /> : <Run info={reply} />;
}

export const App = () =>
  new URLSearchParams(location.search).has("stories") ? <Gallery /> : <RunOrGallery />;
