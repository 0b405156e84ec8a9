#!/bin/sh
# Written by `sessionlog install`: keeps a resume line for each session in its folder's session.txt.
@COMMAND@
echo '{}'
