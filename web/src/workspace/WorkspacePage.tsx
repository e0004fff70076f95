import { useLocation } from "wouter";
import { useSchema } from "../api/workspace";
import { Page } from "../shell/Page";
import { t } from "../text";
import { Loaded } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { Metrics, Rules } from "./Definitions";
import { Files, useSeesEveryFile } from "./Files";
import { Predictors } from "./Predictors";
import { Tables } from "./Tables";
import "./workspace.css";

export function WorkspacePage({ params: { section } }: { params: { section?: string } }) {
  const [, navigate] = useLocation();
  const seesFiles = useSeesEveryFile();
  const schema = useSchema();
  const part = (id: "tables" | "metrics" | "rules", label: string, Part: typeof Tables) => ({
    id,
    label,
    count: schema.data?.[id].length,
    panel: <Loaded query={schema}>{(loaded) => <Part schema={loaded} />}</Loaded>,
  });
  return (
    <Page title={t("Workspace")}>
      <div className="wide workspace">
        <Tabs
          label={t("Workspace")}
          chosen={section ?? (seesFiles ? "files" : "tables")}
          onChoose={(id) => navigate(`/workspace/${id}`)}
          tabs={[
            { id: "files", label: t("Files"), panel: <Files /> },
            part("tables", t("Tables"), Tables),
            part("metrics", t("Metrics"), Metrics),
            part("rules", t("Rules"), Rules),
            { id: "predictors", label: t("Predictors"), panel: <Predictors /> },
          ]}
        />
      </div>
    </Page>
  );
}
