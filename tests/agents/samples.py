"""Small sessions of OpenCode, pi, Qwen Code and Copilot CLI. Tests of the real agents keep them honest."""

import json
import sqlite3
from contextlib import closing

# All that move an agent's files away from the user's home.
HOME_VARIABLES = (
    *("DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "OPENCODE_DB"),
    *("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "QWEN_HOME", "QWEN_RUNTIME_DIR", "COPILOT_HOME"),
)
TIME = "2026-01-02T03:04:05.000Z"


class Pi:
    """Chains each entry to the one before, unless told its parent."""

    def __init__(self, id="pi-session", cwd="/project", version=3):
        self.records = [{"type": "session", "version": version, "id": id, "timestamp": TIME, "cwd": str(cwd)}]
        self.last = None

    def add(self, type, /, **fields):
        id = f"entry-{len(self.records)}"
        self.records.append({"type": type, "id": id, "parentId": self.last, "timestamp": TIME, **fields})
        self.last = id
        return self

    def message(self, role, **fields):
        return self.add("message", message={"role": role, **fields})

    def user(self, words):
        return self.message("user", content=[{"type": "text", "text": words}])

    def tool(self, name, arguments, output, failed=False):
        id = f"call-{len(self.records)}"
        call = {"type": "toolCall", "id": id, "name": name, "arguments": arguments}
        self.message("assistant", content=[call], stopReason="toolUse", usage={"input": 100, "output": 1})
        return self.message(
            "toolResult", toolCallId=id, content=[{"type": "text", "text": output}], isError=failed
        )


class Qwen:
    def __init__(self, id="qwen-session", cwd="/project"):
        self.id, self.cwd, self.records, self.last = id, str(cwd), [], None

    def add(self, type, /, *parts, **fields):
        uuid = f"uuid-{len(self.records)}"
        common = {"uuid": uuid, "parentUuid": self.last, "sessionId": self.id, "cwd": self.cwd}
        message = {"message": {"parts": list(parts)}} if parts else {}
        self.records.append(
            {"type": type, **common, "timestamp": TIME, "gitBranch": "main", **message, **fields}
        )
        self.last = uuid
        return self

    def user(self, words, provenance="real_user", **fields):
        return self.add("user", {"text": words}, provenance=provenance, **fields)

    def system(self, subtype, **payload):
        return self.add("system", subtype=subtype, provenance="system", systemPayload=payload)

    def tool(self, name, arguments, output, shown=None, key="output"):
        id = f"call-{len(self.records)}"
        usage = {"promptTokenCount": 100, "cachedContentTokenCount": 40}
        self.add(
            "assistant", {"functionCall": {"id": id, "name": name, "args": arguments}}, usageMetadata=usage
        )
        answer = {"functionResponse": {"id": id, "name": name, "response": {key: output}}}
        return self.add("tool_result", answer, toolCallResult={"status": "success", "resultDisplay": shown})


class Copilot:
    def __init__(self, id="copilot-session", cwd="/project", version=1):
        self.records = []
        self.add("session.start", sessionId=id, version=version, context={"cwd": str(cwd), "branch": "main"})

    def add(self, type, /, agent=None, **data):
        self.records.append(
            {"type": type, "data": data, "timestamp": TIME, **({"agentId": agent} if agent else {})}
        )
        return self

    def user(self, words, **data):
        return self.add("user.message", content=words, **data)

    def tool(self, name, arguments, output, **data):
        id = f"call-{len(self.records)}"
        self.add("tool.execution_start", toolCallId=id, toolName=name, arguments=arguments)
        return self.add(
            "tool.execution_complete", toolCallId=id, success=True, result={"content": output}, **data
        )


class OpenCode:
    """`records` has each message followed by its parts."""

    SCHEMA = """
        PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS session
            (id PRIMARY KEY, directory, parent_id, title, revert, time_updated);
        CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, data);
        CREATE TABLE IF NOT EXISTS session_message (session_id, type);
        CREATE TABLE IF NOT EXISTS credential (value);
        CREATE INDEX IF NOT EXISTS of_session ON message (session_id, time_created, id);
        CREATE INDEX IF NOT EXISTS of_message ON part (message_id, id);
        CREATE INDEX IF NOT EXISTS part_session ON part (session_id);
    """

    def __init__(self, id="ses_sample", cwd="/project"):
        self.id, self.cwd, self.records = id, str(cwd), []

    def message(self, role, *parts, **fields):
        self.records += [{"role": role, **fields}, *parts]
        return self

    def user(self, words, **fields):
        return self.message("user", {"type": "text", "text": words}, **fields)

    def tool(self, name, arguments, output, **metadata):
        state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
        call = {"type": "tool", "tool": name, "callID": f"call-{len(self.records)}", "state": state}
        step = {"type": "step-finish", "tokens": {"input": 100, "output": 1}}
        return self.message("assistant", call, step, finish="tool-calls", path={"cwd": self.cwd})

    def save(self, path, modified=1000):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(self.SCHEMA)
            session = (self.id, self.cwd, None, "New session - 2026", None, modified * 1000)
            database.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?)", session)
            for number, record in enumerate(self.records):
                id, data = f"{self.id}-{number:06}", json.dumps(record)
                if "role" in record:
                    message = id
                    database.execute(
                        "INSERT INTO message VALUES (?, ?, ?, 0, ?)", (id, self.id, number, data)
                    )
                else:
                    database.execute("INSERT INTO part VALUES (?, ?, ?, ?)", (id, message, self.id, data))
        return path


def busy_pi():
    pi = Pi().user('<file name="/a">\nx\n</file>\na').tool("write", {"path": "a"}, "")
    pi.tool("bash", {"command": "x"}, "Command exited with code 1", failed=True).add(
        "compaction", summary="s"
    )
    pi.message("bashExecution", command="x", output="y").message("system", toolsAdded=[{"name": "read"}])
    return pi.add("session_info", name="n").add("custom_message", customType="c", content="d")


def busy_qwen():
    qwen = Qwen().user("a").tool("write_file", {"file_path": "a"}, "Successfully created")
    qwen.tool(
        "run_shell_command",
        {"command": "x"},
        "",
        {"type": "shell_result", "exitCode": 1, "outputFiles": ["f"]},
    )
    answers = {"answers": [{"question": "q", "answer": "a"}]}
    qwen.tool("ask_user_question", {"questions": [{"question": "q"}]}, "", answers)
    qwen.tool("tool_call", {"name": "todo_write", "arguments": {"todos": [{"content": "t"}]}}, "")
    qwen.tool("exit_plan_mode", {"plan": "p"}, "User approved.", {"plan": "p"})
    qwen.system("chat_compression", compressedHistory=[{"parts": [{"text": "s"}]}]).system("rewind")
    qwen.system("goal_state", snapshot={"goal": {"objective": "g", "status": "active"}})
    return qwen.system("slash_command", rawCommand="/plan a", sentToModel=True).user("b")


def busy_copilot():
    copilot = Copilot().user("a", agentMode="plan").add("assistant.message", content="b", toolRequests=[])
    copilot.tool("bash", {"command": "x"}, "<command started in background with shellId: 1>")
    copilot.add("system.notification", content="c", kind={"shellId": "1", "exitCode": 2})
    copilot.tool("create", {"path": "a"}, "", fileEdits=[{"path": "a", "kind": "create"}])
    copilot.tool("ask_user", {"question": "q", "choices": ["a"]}, "User selected: a")
    plan = {"responseKind": "exit_plan_mode", "approved": True, "summary": "p"}
    copilot.add("human_response.recorded", toolCallId="p", actor="human_response", response=plan)
    copilot.add("session.usage_record", usage={"inputTokens": 100, "maxPromptTokens": 1000})
    return copilot.add("session.compaction_complete", success=True, summaryContent="s", tokensRemoved=5)


def busy_opencode():
    opencode = OpenCode().user("a", agent="plan").tool("bash", {"command": "x", "workdir": "d"}, "", exit=1)
    opencode.tool("question", {"questions": [{"question": "q"}]}, "", answers=[["a"]])
    opencode.tool("task", {"description": "d"}, "<task_result>r</task_result>", sessionId="ses_child")
    opencode.tool("todowrite", {"todos": [{"content": "t", "status": "pending"}]}, "")
    opencode.tool("apply_patch", {"patchText": "*** Add File: a\n*** Delete File: b"}, "")
    return opencode.message("assistant", {"type": "text", "text": "s"}, summary=True, finish="stop")
