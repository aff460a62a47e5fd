package layout

// Conversations is the folder of the runtime's logs, among its files for a project.
const Conversations = "conversations"

// SessionVariable holds the conversation's id in the commands that the runtime runs.
const SessionVariable = "IMBACK_SESSION_ID"
