import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body, cache } from "./client";

/** Something that changes when the workspace's files do. */
function useContents<Data>(key: string[], fetch: () => Promise<{ data?: Data; response: Response }>, enabled = true) {
  return useQuery({ queryKey: ["workspace", ...key], queryFn: () => body(fetch()), enabled });
}

export const refreshWorkspace = () => cache.invalidateQueries({ queryKey: ["workspace"] });

export const useSchema = () => useContents(["schema"], () => api.GET("/api/schema"));
export const useSuggestions = () => useContents(["suggestions"], () => api.GET("/api/suggestions"));
export const useCheck = (allowed: boolean) => useContents(["check"], () => api.GET("/api/check"), allowed);
export const useUploads = (allowed: boolean) => useContents(["uploads"], () => api.GET("/api/files"), allowed);
export const useDocuments = () => useContents(["documents"], () => api.GET("/api/documents"));
export const usePredictors = () => useContents(["predictors"], () => api.GET("/api/predictors"));
export const useSql = (query: string) => useContents(["sql", query], () => api.POST("/api/sql", { body: { query } }));

export const useDocument = (source: string, quote = "") =>
  useContents(["document", source, quote], () => api.GET("/api/document", { params: { query: { source, quote } } }));

export const useCompletions = (q: string) =>
  useQuery({
    queryKey: ["workspace", "complete", q],
    queryFn: async () => ({ q, found: await body(api.GET("/api/complete", { params: { query: { q } } })) }),
    enabled: !!q.trim(),
    placeholderData: keepPreviousData,
  });

export function upload(file: File, replace: boolean) {
  const form = new FormData();
  form.set("file", file);
  return body(
    api.POST("/api/files", { params: { query: { replace } }, body: { file: "" }, bodySerializer: () => form }),
  );
}

export const useRemoveUpload = () =>
  useMutation({
    mutationFn: (name: string) => body(api.DELETE("/api/files/{name}", { params: { path: { name } } })),
    onSuccess: refreshWorkspace,
  });

export const useTrain = () =>
  useMutation({
    mutationFn: (target: string) => body(api.POST("/api/predictors", { body: { target } })),
    meta: { showsOwnError: true },
    onSuccess: refreshWorkspace,
  });
