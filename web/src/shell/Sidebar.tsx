import { Check, Database, LayoutGrid, LogOut, Settings2, SquarePen, Trash2 } from "lucide-react";
import { Link, useLocation } from "wouter";
import { useSignOut } from "../api/session";
import { useDeleteThreads } from "../api/threads";
import type { Session } from "../api/types";
import { forgetTurns, startThread } from "../chat/turns";
import { language, t } from "../text";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { confirmFirst } from "../ui/overlays";
import { theme } from "../ui/theme";
import { Brand } from "./Brand";
import { drawerOpen, narrow } from "./Page";
import { Threads } from "./Threads";

const PLACES = [
  ["/board", LayoutGrid, "Board"],
  ["/workspace", Database, "Workspace"],
] as const;

/** Beside the page, or on a narrow screen in a drawer over it. */
export function Sidebar({ session }: { session: Session }) {
  const open = drawerOpen.use();
  if (!narrow.use()) return <Contents session={session} />;
  if (!open) return null;
  return (
    <dialog
      className="drawer"
      aria-label={t("Menu")}
      ref={(dialog) => void (dialog?.open === false && dialog.showModal())}
      onClose={() => drawerOpen.set(false)}
      onClick={({ target, currentTarget }) => {
        if (target === currentTarget || (target as Element).closest("a, .outline")) currentTarget.close();
      }}
    >
      <Contents session={session} />
    </dialog>
  );
}

function Contents({ session }: { session: Session }) {
  const [path] = useLocation();
  const who = session.needs_key ? [session.name, session.role].filter(Boolean).join(" · ") : "";
  return (
    <nav className="sidebar" aria-label={t("Menu")}>
      <Brand />
      <Button look="outline" icon={SquarePen} onClick={() => startThread()}>
        {t("New question")}
      </Button>
      <div className="places">
        {PLACES.map(([href, Icon, name]) => (
          <Link key={href} href={href} className="item" aria-current={path.startsWith(href) ? "page" : undefined}>
            <Icon />
            {t(name)}
          </Link>
        ))}
      </div>
      <Threads />
      <footer>
        <div>
          <p>
            <strong>{who || session.workspace}</strong>
          </p>
          <p className="muted">{session.model ?? t("No language model")}</p>
        </div>
        <Settings session={session} />
      </footer>
    </nav>
  );
}

function Settings({ session }: { session: Session }) {
  const deleteAll = useDeleteThreads();
  const signOut = useSignOut();
  const clear = () =>
    confirmFirst({
      title: t("Delete all of your threads?"),
      detail: t("This cannot be undone."),
      action: t("Delete"),
      onYes: () => {
        forgetTurns();
        deleteAll.mutate(undefined, { onSuccess: () => startThread() });
      },
    });
  return (
    <Menu label={t("Settings")} icon={Settings2} iconOnly>
      <p className="eyebrow">{t("Theme")}</p>
      <Choices store={theme} names={{ system: t("Match the system"), light: t("Light"), dark: t("Dark") }} />
      <hr />
      <p className="eyebrow">{t("Language")}</p>
      <Choices store={language} names={{ en: "English", "pt-BR": "Português (Brasil)" }} />
      <hr />
      <Button icon={Trash2} onClick={clear}>
        {t("Delete all threads")}
      </Button>
      {session.needs_key && (
        <Button icon={LogOut} onClick={() => signOut.mutate()}>
          {t("Sign out")}
        </Button>
      )}
    </Menu>
  );
}

type ChoicesProps<Choice extends string> = {
  store: { use: () => Choice; set: (choice: Choice) => void };
  names: Record<Choice, string>;
};

function Choices<Choice extends string>({ store, names }: ChoicesProps<Choice>) {
  const chosen = store.use();
  return (Object.keys(names) as Choice[]).map((choice) => (
    <Button key={choice} aria-pressed={choice === chosen} onClick={() => store.set(choice)}>
      {names[choice]}
      {choice === chosen && <Check />}
    </Button>
  ));
}
