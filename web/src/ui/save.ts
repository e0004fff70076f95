/** Hand a file to the browser's downloads, named after these words. */
export function save(content: Blob, words: string, extension: string) {
  const stem = words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["answer"];
  const link = document.createElement("a");
  link.download = `${stem.join("-").slice(0, 60)}.${extension}`;
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
