// Debugs tests/dap/shop.c with VS Code's own test client, and asserts what an editor would see.
// Usage: node debug_run.js SCENARIO ZPROF PROGRAM SOURCE
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { DebugClient } from "@vscode/debugadapter-testsupport";

const [scenario, zprof, program, source] = process.argv.slice(2);
const lines = fs.readFileSync(source, "utf8").split("\n");
const lineOf = (mark) => lines.findIndex((line) => line.includes(`/* ${mark} */`)) + 1;
const HANG_LIMIT_MS = 200000;

class Editor extends DebugClient {
  seen = [];
  printed = "";

  constructor(command = [zprof, "dap"]) {
    super("", "", "lldb-dap");
    this.defaultTimeout = HANG_LIMIT_MS;
    this.adapter = spawn(command[0], command.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
    this.connect(this.adapter.stdout, this.adapter.stdin);
  }

  dispatch(text) {
    const message = JSON.parse(text);
    if (message.command === "runInTerminal") return this.runInTerminal(message);
    if (message.event === "output") this.printed += message.body.output;
    if (message.event === "process") this.pid = message.body.systemProcessId;
    if (["stopped", "continued", "exited"].includes(message.event)) this.seen.push(message.event);
    return super.dispatch(text);
  }

  runInTerminal({ seq, command, arguments: { args, cwd, env } }) {
    spawn(args[0], args.slice(1), { cwd, env: { ...process.env, ...env }, stdio: "ignore" });
    const response = { type: "response", request_seq: seq, command, success: true, body: {} };
    const text = JSON.stringify({ ...response, seq: this.sequence++ });
    this.adapter.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
  }

  async ask(command, options = {}) {
    return (await this.customRequest(command, options)).body;
  }

  // Returns the line at which it stops.
  async stopAfter(command, options = {}) {
    const stop = this.waitForEvent("stopped");
    await this.ask(command, { threadId: this.threadId, ...options });
    this.threadId = (await stop).body.threadId;
    this.frame = (await this.ask("stackTrace", { threadId: this.threadId })).stackFrames[0];
    return this.frame.line;
  }

  async begin(marks, options = {}, request = "launch") {
    await this.initializeRequest();
    const ready = this.waitForEvent("initialized");
    // Reading libc's debug information would take most of the time.
    const initCommands = ["settings set symbols.enable-external-lookup false"];
    const usual = { program, cwd: process.cwd(), disableASLR: false, initCommands };
    await this.ask(request, { ...usual, ...options });
    await ready;
    const breakpoints = marks.map((mark) => ({ line: lineOf(mark) }));
    await this.ask("setBreakpoints", { source: { path: source }, breakpoints });
    return this.stopAfter("configurationDone");
  }

  async value(expression, context = "watch") {
    return (await this.ask("evaluate", { expression, frameId: this.frame.id, context })).result;
  }

  async runToEnd() {
    const exit = this.waitForEvent("exited");
    await this.ask("continue", { threadId: this.threadId });
    assert.equal((await exit).body.exitCode, 7, this.printed);
  }

  async leave(options = {}) {
    const end = once(this.adapter, "exit");
    await this.ask("disconnect", options);
    this.adapter.stdin.end();
    await end;
  }
}

const row = (report, name) => report.functions.find((entry) => entry.name === name);
const savedReport = () => JSON.parse(execFileSync(zprof, ["view", "--json", "app.ecoprof"]));

// Python's ctypes can signal one thread, which Node cannot.
function sendSample({ pid, threadId }) {
  const call = `import ctypes; ctypes.CDLL(None).tgkill(${pid}, ${threadId}, 23)`;
  execFileSync("/usr/bin/python3", ["-c", call]);
}

const scenarios = {
  async stopped() {
    const editor = new Editor();
    assert.equal(await editor.begin(["burn"], { args: ["threads"] }), lineOf("burn"));
    assert.equal(await editor.stopAfter("next"), lineOf("grow"));
    const observe = async () => [await editor.value("*(long *)&spins"), [...editor.seen]];
    const before = await observe();

    const report = await editor.ask("zprof/report");
    assert.ok(row(report, "burn").samples > 0);
    assert.equal(row(await editor.ask("zprof/allocations"), "take_orders").allocs, 100);
    const focused = await editor.ask("zprof/allocations", { focus: "take_orders" });
    assert.equal(focused.allocations.bytes, 100000);
    const { events } = await editor.ask("zprof/timeline");
    assert.ok(events.some((event) => event.name === "forgetter" && event.kind === "exit"));
    const first = await editor.ask("zprof/heapSnapshot", { title: "first" });
    assert.equal(first.allocations.leaked_bytes, 5000);
    assert.match(first.heap.largest.find((block) => block.size === 7777).held_by, /regist/);
    assert.deepEqual(await observe(), before);
    assert.match(await editor.value("`expression 1", "repl"), /\$[0-4] = 1/);

    await editor.ask("zprof/stop");
    await editor.stopAfter("next");
    const after = await editor.ask("zprof/start");
    assert.equal(after.allocations.allocs, report.allocations.allocs);
    await editor.runToEnd();
    assert.equal((await editor.ask("zprof/report")).complete, true);
    await assert.rejects(editor.ask("zprof/heapSnapshot"), /has ended/);
    await editor.leave();
    assert.doesNotMatch(editor.printed, /woken|zprof/);
    assert.equal(row(savedReport(), "take_orders").allocs, 100);
  },

  async unnoticed() {
    const steps = "next next continue continue next next continue stepIn".split(" ");
    const debug = async (editor, beforeStep) => {
      // As it ends, lldb-dap 19 may lose or reorder the last output, so that goes to a file.
      const env = ["COLOUR=red", "ZPROF_HZ=20000", "OUTPUT=output.txt"];
      const stops = [await editor.begin(["burn", "round"], { env, args: ["threads"] })];
      for (const step of steps) {
        beforeStep(editor);
        stops.push(await editor.value("((int (*)(int))abs)(-4)"));
        beforeStep(editor);
        stops.push([await editor.stopAfter(step), await editor.value("orders[0] != 0")]);
        if (stops.length > 6) stops.push(await editor.value("round"));
      }
      await editor.ask("setBreakpoints", { source: { path: source }, breakpoints: [] });
      await editor.runToEnd();
      await editor.leave();
      const output = fs.readFileSync("output.txt", "utf8");
      fs.rmSync("output.txt");
      // lldb-dap 19 crashes after that line, with or without zprof, and prints part of a backtrace.
      const shown = editor.printed.replace(/Process \d+ exited.*/s, "");
      return [stops, editor.seen, output, shown];
    };
    const profiled = await debug(new Editor(), sendSample);
    assert.equal(profiled[2], "preload (null), colour red\nthe poll ended at the bell\ndone\n");
    assert.deepEqual(profiled, await debug(new Editor(["lldb-dap-19"]), () => {}));
  },

  async running() {
    const editor = new Editor();
    await editor.begin(["grow"], { args: ["wait"], commandEscapePrefix: "!" });
    const first = await editor.ask("zprof/heapSnapshot");
    await editor.ask("continue", { threadId: editor.threadId });
    let bytes = 0;
    while (bytes < first.allocations.bytes + 3000)
      ({ bytes } = (await editor.ask("zprof/allocations")).allocations);
    const { heap } = await editor.ask("zprof/heapSnapshot");
    assert.ok(heap.largest.some((block) => block.size === 3000));
    await editor.ask("zprof/stop");
    await editor.ask("zprof/start");
    assert.equal(editor.seen.filter((event) => event === "stopped").length, 1);
    await editor.leave();
    assert.equal(savedReport().complete, false);
    assert.deepEqual(
      fs.readdirSync(".").filter((name) => name.includes(".rec")),
      [],
    );
  },

  async terminal() {
    const editor = new Editor();
    assert.equal(await editor.begin(["last"], { runInTerminal: true }), lineOf("last"));
    assert.equal(row(await editor.ask("zprof/report"), "take_orders").allocs, 100);
    await editor.runToEnd();
    await editor.leave();
  },

  async entry() {
    const editor = new Editor();
    await editor.begin(["last"], { stopOnEntry: true, env: { ZPROF_QUIET: "0" } });
    await assert.rejects(editor.ask("zprof/report"), /continue to main/);
    assert.equal(await editor.stopAfter("continue"), lineOf("last"));
    await editor.ask("zprof/report");
    assert.equal(await editor.stopAfter("restart"), editor.frame.line);
    assert.equal(await editor.stopAfter("continue"), lineOf("last"));
    assert.equal(row(await editor.ask("zprof/report"), "take_orders").allocs, 100);
    await editor.runToEnd();
    await editor.leave();
    assert.match(editor.printed, /take_orders/);
  },

  async environment() {
    const editor = new Editor();
    await editor.begin(["last"], { env: ["LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=detect_leaks=0"] });
    assert.ok(await editor.ask("zprof/report"));
    assert.match(await editor.value('(char *)getenv("LD_PRELOAD")'), /"libm.so.6"/);
    await editor.runToEnd();
    await editor.leave();
  },

  async attach() {
    // With samples it would meet the rare fault of LLDB's that guides/editors.md describes.
    const env = { ...process.env, ZPROF_HZ: "0" };
    const app = spawn(program, ["wait"], { env, stdio: ["ignore", "pipe", "ignore"] });
    await once(app.stdout, "data");
    const editor = new Editor();
    await editor.begin([], { pid: app.pid, stopOnEntry: true }, "attach");
    assert.ok((await editor.ask("zprof/heapSnapshot")).heap.largest.length > 0);
    await editor.leave({ terminateDebuggee: false });
    const end = once(app, "exit");
    app.kill();
    assert.deepEqual(await end, [null, "SIGTERM"]);
  },
};

await scenarios[scenario]();
