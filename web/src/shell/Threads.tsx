import { Ellipsis, Pencil, Search, Trash2 } from "lucide-react";
import { Fragment, useState } from "react";
import { Link, useRoute } from "wouter";
import { useDeleteThreads, useRenameThread, useThreads } from "../api/threads";
import type { ThreadSummary } from "../api/types";
import { startThread } from "../chat/turns";
import { t } from "../text";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { confirmFirst } from "../ui/overlays";
import { usePaused } from "../ui/paused";
import { Loaded } from "../ui/states";
import { MAX_TITLE_CHARS, TitleField } from "../ui/TitleField";

const DAY_MS = 86_400_000;

function age({ updated_at }: ThreadSummary) {
  const days = (new Date().setHours(0, 0, 0, 0) - new Date(updated_at).getTime()) / DAY_MS;
  return days <= 0 ? "Today" : days <= 1 ? "Yesterday" : days <= 7 ? "Last 7 days" : "Earlier";
}

export function Threads() {
  const [search, setSearch] = useState("");
  const threads = useThreads(usePaused(search.trim()));
  return (
    <>
      <label className="item search">
        <Search />
        <input
          type="search"
          aria-label={t("Search threads")}
          placeholder={t("Search threads")}
          maxLength={MAX_TITLE_CHARS}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </label>
      <div className="threads">
        <Loaded query={threads}>
          {(found) =>
            found.length ? (
              [...new Set(found.map(age))].map((when) => (
                <Fragment key={when}>
                  <h2 className="eyebrow">{t(when)}</h2>
                  <ul>{found.map((thread) => age(thread) === when && <Row key={thread.id} thread={thread} />)}</ul>
                </Fragment>
              ))
            ) : (
              <p className="muted">{t(search ? "No thread matches." : "Your questions will be kept here.")}</p>
            )
          }
        </Loaded>
      </div>
    </>
  );
}

function Row({ thread }: { thread: ThreadSummary }) {
  const href = `/t/${thread.id}`;
  const [current] = useRoute(href);
  const [mode, setMode] = useState<"shown" | "editing" | "edited">("shown");
  const rename = useRenameThread(thread.id);
  const remove = useDeleteThreads();
  const title = rename.isPending ? rename.variables : thread.title;

  const askToDelete = () =>
    confirmFirst({
      title: t("Delete this thread?"),
      detail: thread.title,
      action: t("Delete"),
      onYes: () => {
        if (current) startThread();
        remove.mutate(thread.id);
      },
    });

  if (mode === "editing") {
    return (
      <li className="thread">
        <TitleField
          title={title}
          onRename={rename.mutate}
          onDone={(byKeyboard) => setMode(byKeyboard ? "edited" : "shown")}
        />
      </li>
    );
  }
  return (
    <li className="thread">
      <Link
        href={href}
        className="item"
        title={title}
        aria-current={current ? "page" : undefined}
        ref={mode === "edited" ? takeFocus : undefined}
      >
        <span>{title}</span>
      </Link>
      <Menu label={t("Options for {title}", { title })} icon={Ellipsis} iconOnly>
        <Button icon={Pencil} onClick={() => setMode("editing")}>
          {t("Rename")}
        </Button>
        <Button icon={Trash2} onClick={askToDelete}>
          {t("Delete")}
        </Button>
      </Menu>
    </li>
  );
}

function takeFocus(element: HTMLElement | null) {
  element?.focus();
}
