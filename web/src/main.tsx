import "@fontsource-variable/inter/wght.css";
import "./ui/base.css";
import "./ui/parts.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { cache } from "./api/client";
import { App } from "./shell/App";

createRoot(document.getElementById("app") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
