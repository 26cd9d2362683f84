# PowerShell completion for abuild. In $PROFILE:  abuild completion powershell | Out-String | Invoke-Expression

Register-ArgumentCompleter -Native -CommandName abuild, abuild.exe -ScriptBlock {
    param($replaced, $command, $cursor)

    # The words are taken as text, and never evaluated.
    $given = @()
    $word = ''
    foreach ($element in $command.CommandElements) {
        $extent = $element.Extent
        if ($extent.StartOffset -ge $cursor) { break }
        $text = $extent.Text.Substring(0, [Math]::Min($extent.Text.Length, $cursor - $extent.StartOffset))
        if ($extent.EndOffset -le $cursor -and $element -is [System.Management.Automation.Language.StringConstantExpressionAst]) {
            $text = $element.Value
        } else {
            $text = $text -replace '^[''"]'
        }
        if ($extent.EndOffset -lt $cursor) { $given += $text } else { $word = $text }
    }
    if (-not $given) { return }

    # Before 7.3, an empty argument is dropped unless it is written so.
    $last = $word
    if (-not $word -and (Get-Variable PSNativeCommandArgumentPassing -ValueOnly -ErrorAction Ignore) -notin 'Standard', 'Windows') { $last = '""' }
    $arguments = @('__complete') + @($given | Select-Object -Skip 1) + $last
    $ErrorActionPreference = 'SilentlyContinue'
    $encoding = [Console]::OutputEncoding
    try {
        [Console]::OutputEncoding = [System.Text.UTF8Encoding]::new($false)
        $lines = @(& $given[0] @arguments 2>$null)
    } finally {
        [Console]::OutputEncoding = $encoding
    }

    $flag = if ($word -match '^-[^=]*=') { $Matches[0] } else { '' }
    # Of a list with commas, only the last item is replaced.
    $kept = if ($replaced -notmatch '^[''"]|,') { $word.LastIndexOf(',') + 1 } else { 0 }
    foreach ($line in $lines | Select-Object -SkipLast 1) {
        $name, $about = $line -split "`t", 2
        $text = ($flag + $name).Substring($kept)
        if ($text -notmatch '^[\w/:.=+-][\w/:.=+#@-]*$') {
            $text = "'" + [System.Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
        }
        [System.Management.Automation.CompletionResult]::new($text, $name, 'ParameterValue', $(if ($about) { $about } else { $name }))
    }
}
