hooks:
  on_session_end:
    - command: "sh -c '@COMMAND@'"
  on_session_finalize:
    - command: "sh -c '@COMMAND@'"
