// Starts cudalint's language server, and again whenever its settings change.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { complain, configuredProgram, run } from "./program";
import { showTimeline } from "./timeline";

const documentSelector = ["cuda-cpp", "cpp", "c"].map((language) => ({ scheme: "file", language }));

let client: LanguageClient | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const outputChannel = vscode.window.createOutputChannel("cudalint");
  // Restarts take turns, so that no server is left running unowned.
  let restarting = Promise.resolve();
  const restart = (): void => {
    restarting = restarting.then(deactivate).then(() => start(outputChannel)).catch(complain);
  };
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("cudalint.restart", restart),
    vscode.commands.registerTextEditorCommand("cudalint.showTimeline", (editor) => void showTimeline(editor).catch(complain)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("cudalint")) restart();
    }),
  );
  restart();
}

async function start(outputChannel: vscode.OutputChannel): Promise<void> {
  const program = configuredProgram();
  const args = ["lsp", ...program.flags];
  // A missing program or a bad flag is then one message that names it, instead of a server that keeps crashing.
  await run(program, [...args, "--help"]);
  const server = { command: program.command, args, options: { cwd: program.cwd } };
  client = new LanguageClient("cudalint", server, { documentSelector, outputChannel });
  await client.start();
}

export async function deactivate(): Promise<void> {
  const stopping = client;
  client = undefined;
  // A server that is too busy to answer is killed, which is no reason not to start the next.
  await stopping?.dispose().catch(() => {});
}
