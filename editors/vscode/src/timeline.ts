// The timeline of the function at the cursor, in a panel beside the code.
import * as path from "node:path";
import * as vscode from "vscode";
import { configuredProgram, run } from "./program";

let panel: vscode.WebviewPanel | undefined;

export async function showTimeline({ document, selection }: vscode.TextEditor): Promise<void> {
  // The command reads the file from disk.
  if (document.isUntitled || (document.isDirty && !(await document.save()))) {
    throw new Error("Save the file to draw its timeline.");
  }
  const program = configuredProgram();
  const args = ["timeline", ...program.flags, "--format=html", `--line=${selection.active.line + 1}`, document.fileName];
  const progress = { location: vscode.ProgressLocation.Window, title: "Drawing the timeline" };
  const page = await vscode.window.withProgress(progress, () => run(program, args));

  if (!panel) {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    panel = vscode.window.createWebviewPanel("cudalint.timeline", "", beside, { enableScripts: true, localResourceRoots: [] });
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.title = `Timeline: ${path.basename(document.fileName)}`;
  panel.webview.html = themed(page);
  panel.reveal(undefined, true);
}

/** The page is dark where the system is, but the styles that VS Code adds to it follow the editor's theme. */
function themed(page: string): string {
  const dark = [vscode.ColorThemeKind.Dark, vscode.ColorThemeKind.HighContrast].includes(vscode.window.activeColorTheme.kind);
  return page
    .replace("color-scheme: light dark", `color-scheme: ${dark ? "dark" : "light"}`)
    .replace("@media (prefers-color-scheme: dark)", dark ? "@media all" : "@media not all");
}
