// The cudalint program, as the settings describe it.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export interface Program {
  command: string;
  flags: string[];
  cwd: string;
}

export function configuredProgram(): Program {
  const settings = vscode.workspace.getConfiguration("cudalint");
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const given = (settings.get<string>("path") || "cudalint").replace(/^~(?=[\\/])/, () => homedir());
  const command = path.basename(given) === given ? given : path.resolve(cwd, given);
  return { command, flags: settings.get<string[]>("flags", []), cwd };
}

/** Returns the program's output, or rejects with what it said was wrong. */
export function run({ command, cwd }: Program, args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") {
        reject(new Error(`${command} was not found. Install cudalint, or give its place in the setting cudalint.path.`));
      } else if (error) {
        reject(new Error(stderr.trim() || error.message));
      } else {
        resolve(stdout);
      }
    });
  });
}

/** Shows an error as plain text: in a notification, `[text](address)` in a file's name would become a link. */
export function complain(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  void vscode.window.showErrorMessage(message.replaceAll("](", "] ("));
}
