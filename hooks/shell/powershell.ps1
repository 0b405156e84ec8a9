if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains @BIN@) {
    $env:PATH = @BIN@ + [IO.Path]::PathSeparator + $env:PATH
}
if (Test-Path -LiteralPath (Join-Path @OWN@ broken)) {
    Write-Warning ("sessionlog has lost its Python and is not logging. To repair it, run: " + (Join-Path @OWN@ repair))
}

# After the agent ends, the shell stays in the folder of the session that was picked.
function global:ccs {
    $note = Join-Path @CACHE@ "cd.$PID"
    $env:SESSIONLOG_CD_FILE = $note
    try { & @(Get-Command ccs -CommandType Application)[0] @args }
    finally {
        Remove-Item Env:SESSIONLOG_CD_FILE
        if (Test-Path -LiteralPath $note) {
            Set-Location -LiteralPath ([IO.File]::ReadAllText($note)) -ErrorAction Ignore
            Remove-Item -LiteralPath $note
        }
    }
}

function sessionlog_same($first, $second) {
    $files = foreach ($name in $first, $second) {
        Get-Command $name -CommandType Application -ErrorAction Ignore | Select-Object -First 1 |
            ForEach-Object { $file = Get-Item -LiteralPath $_.Source; ($file.ResolveLinkTarget($true) ?? $file).FullName }
    }
    @($files).Count -eq 2 -and $files[0] -eq $files[1]
}

function sessionlog_wrap($agent, $program) {
    if (Test-Path "Function:$program") { return }
    Set-Item "Function:global:$program" -Value {
        $real = @(Get-Command $program -CommandType Application, ExternalScript -ErrorAction Stop)[0]
        $since = [DateTimeOffset]::UtcNow.ToUnixTimeSeconds()
        $ours = Get-Command sessionlog -CommandType Application -ErrorAction Ignore | Select-Object -First 1
        if ($ours) { & $ours hook $agent --begin $PID @args *> $null }
        try {
            if ($MyInvocation.ExpectingInput) { $input | & $real @args } else { & $real @args }
        } finally {
            $result = $global:LASTEXITCODE
            if ($ours) { & $ours hook $agent --since $since @args *> $null }
            $global:LASTEXITCODE = $result
        }
    }.GetNewClosure()
}
@WRAPPERS@
Remove-Item Function:sessionlog_same, Function:sessionlog_wrap
