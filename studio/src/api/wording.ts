/** The gateway's messages point to shell commands. Each sentence that does is put in terms of the Studio's controls. */
const ADVICE: [command: RegExp, instead: string][] = [
  [/`citebus (documents|connections) list`/, "Documents lists the names."],
  [/`citebus ingest/, "Add some in Documents."],
  [/`citebus conversations list`/, "The sidebar lists yours."],
  [/`citebus reports (list|show)/, "Research lists your reports."],
  [/`citebus (principals|keys) /, "Admin lists them."],
  [/`citebus serve /, "Ask whoever runs Citebus to start it."],
  [/`citebus reindex`/, "An admin can rebuild the indexes in Admin, under Services."],
  [/`citebus revisions apply`/, "An admin has to apply the drafts in Admin, under Revisions."],
  [/`citebus layout end`/, "Reset ends it in the pipeline editor."],
  [/`citebus research`/, "Start it in Research."],
  [/`citebus scan`/, "Review takes more."],
  [/--force/, "Load it again, and redo your change."],
  [/--reread/, "Ask whoever runs Citebus to install it, and to read the file again."],
  [/--papers FILE/, "Add a reference file, or tick a provider."],
  [/`citebus /, ""],
];

export function inStudioWords(message: string): string {
  if (!ADVICE.some(([command]) => command.test(message))) return message;
  const sentences = message.split(/(?<=\.) (?=[A-Z`])/);
  return sentences
    .map((sentence) => ADVICE.find(([command]) => command.test(sentence))?.[1] ?? sentence)
    .filter(Boolean)
    .join(" ");
}
