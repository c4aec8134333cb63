import { useState } from "preact/hooks";
import type { StoryCard } from "../../protocol.ts";
import { Header, Notice, Outcome } from "./header.tsx";
import { useReply } from "./use-reply.ts";

function matches(story: StoryCard, search: string): boolean {
  const text = Object.values(story).join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function Group({ name, stories }: { name: string; stories: readonly StoryCard[] }) {
  return (
    <section aria-label={name}>
      <h2>
        {name} <span class="muted">{stories.length}</span>
      </h2>
      <ul>
        {stories.map((story) => (
          <li key={story.name}>
            <a href={`?${new URLSearchParams({ story: story.name })}`}>
              <strong>{story.name}</strong>
              <p>{story.description}</p>
              <span class="badges muted">
                {story.outcome && <Outcome outcome={story.outcome} />} {story.cell}
              </span>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Gallery() {
  const { reply, error } = useReply("stories", {});
  const [search, setSearch] = useState("");
  const found = reply?.filter((story) => matches(story, search)) ?? [];
  const groups = [...new Set(found.map(({ group }) => group))];
  return (
    <>
      <Header />
      <main class="gallery">
        <div class="gallery-head">
          <div>
            <h1>Stories</h1>
            <p class="muted">Each is a scenario that plays in the simulator when you open it.</p>
          </div>
          <span class="muted" role="status">
            {reply && `${found.length} of ${reply.length}`}
          </span>
          <input
            type="search"
            aria-label="Search the stories"
            placeholder="Search by name, fault or outcome"
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        </div>
        {error && <Notice title="The stories could not be listed.">{error}</Notice>}
        {reply && found.length === 0 && <p>No story has all of those words.</p>}
        {groups.map((name) => (
          <Group key={name} name={name} stories={found.filter(({ group }) => group === name)} />
        ))}
      </main>
    </>
  );
}
