import { type ReactNode, useId } from "react";
import { stepFocus } from "./keys";

export type Tab = { id: string; label: string; count?: number; panel: ReactNode; tools?: ReactNode };
type Props = { label: string; tabs: Tab[]; chosen: string | undefined; onChoose: (id: string) => void };

/** On a narrow screen the tabs scroll sideways. */
function reveal(tab: HTMLElement | null) {
  tab?.parentElement?.scrollTo({ left: tab.offsetLeft + tab.offsetWidth - tab.parentElement.clientWidth });
}

export function Tabs({ label, tabs, chosen, onChoose }: Props) {
  const id = useId();
  const current = tabs.find((tab) => tab.id === chosen) ?? tabs[0];
  if (!current) return null;
  return (
    <>
      <div className="tab-bar">
        <div
          role="tablist"
          aria-label={label}
          onKeyDown={(event) => stepFocus(event, "[role=tab]", "ArrowLeft", "ArrowRight")?.click()}
        >
          {tabs.map((tab) => (
            <button
              key={tab.id}
              type="button"
              ref={tab === current ? reveal : undefined}
              role="tab"
              id={`${id}${tab.id}`}
              aria-selected={tab === current}
              aria-controls={id}
              tabIndex={tab === current ? 0 : -1}
              onClick={() => onChoose(tab.id)}
            >
              {tab.label}
              {tab.count !== undefined && <span className="count">{tab.count}</span>}
            </button>
          ))}
        </div>
        {current.tools}
      </div>
      <div key={current.id} role="tabpanel" id={id} aria-labelledby={`${id}${current.id}`}>
        {current.panel}
      </div>
    </>
  );
}
