import { Compass, WifiOff } from "lucide-react";
import { Fragment, useEffect, useLayoutEffect } from "react";
import { Route, Switch, useLocation, useRoute } from "wouter";
import { offline } from "../api/client";
import { useSession } from "../api/session";
import type { Session } from "../api/types";
import { BoardPage } from "../board/BoardPage";
import { ChatPage } from "../chat/ChatPage";
import { forgetTurns } from "../chat/turns";
import { opened } from "../source/opened";
import { SourcePanel } from "../source/SourcePanel";
import { language, t } from "../text";
import { Overlays } from "../ui/overlays";
import { Empty, Loaded } from "../ui/states";
import { theme } from "../ui/theme";
import { WorkspacePage } from "../workspace/WorkspacePage";
import { Page } from "./Page";
import "./shell.css";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";

export function App() {
  const session = useSession();
  const lang = language.use();
  const look = theme.use();
  useLayoutEffect(() => {
    document.documentElement.lang = lang;
    document.documentElement.dataset.theme = look;
  }, [lang, look]);

  // Whoever signs in next must not see what was being asked.
  const signedIn = session.data?.signed_in;
  useEffect(() => (signedIn ? forgetTurns : undefined), [signedIn]);

  if (!session.data) {
    return (
      <main className="gate">
        <Loaded query={session}>{() => null}</Loaded>
      </main>
    );
  }
  return <Fragment key={lang}>{session.data.signed_in ? <Desk session={session.data} /> : <SignIn />}</Fragment>;
}

function Desk({ session }: { session: Session }) {
  const [path] = useLocation();
  const [, thread] = useRoute("/t/:id");
  useEffect(() => () => opened.set(null), [path]);
  return (
    <div className="shell">
      <a className="skip button primary" href="#main">
        {t("Skip to the page")}
      </a>
      <Sidebar session={session} />
      <main id="main" tabIndex={-1}>
        {offline.use() && (
          <p className="offline" role="alert">
            <WifiOff />
            {t("You are offline. Trying to reconnect…")}
          </p>
        )}
        {thread || path === "/" ? (
          <ChatPage id={thread?.id} />
        ) : (
          <Switch>
            <Route path="/board" component={BoardPage} />
            <Route path="/workspace/:section?" component={WorkspacePage} />
            <Route>
              <Page title={t("Not found")}>
                <Empty icon={Compass} title={t("There is no such page")} />
              </Page>
            </Route>
          </Switch>
        )}
      </main>
      <SourcePanel />
      <Overlays />
    </div>
  );
}
