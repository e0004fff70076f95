import { PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../text";
import { IconButton } from "../ui/Button";
import { Contained } from "../ui/states";
import { createStore, mediaStore } from "../ui/store";

export const narrow = mediaStore("(width < 800px)");
export const drawerOpen = createStore(false);

type Props = {
  title: string;
  /** When this changes, the page starts afresh from the top. */
  scope?: string;
  tools?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
};

export function Page({ title, scope, tools, footer, children }: Props) {
  return (
    <>
      <title>{`${title} · tieout`}</title>
      <header className="page-bar">
        {narrow.use() && <IconButton icon={PanelLeft} label={t("Menu")} onClick={() => drawerOpen.set(true)} />}
        <h1>{title}</h1>
        {tools}
      </header>
      <div className="page-body" tabIndex={0} key={scope}>
        <Contained>{children}</Contained>
      </div>
      {footer}
    </>
  );
}
