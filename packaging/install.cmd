@echo off
rem Puts the CAVIAR of this folder in your Start menu.
set "CAVIAR_PROGRAM=%~dp0caviar-window.exe"
powershell -NoProfile -Command "$link = (New-Object -ComObject WScript.Shell).CreateShortcut([Environment]::GetFolderPath('Programs') + '\CAVIAR.lnk'); $link.TargetPath = $env:CAVIAR_PROGRAM; $link.Save()" && echo CAVIAR is in your Start menu.
pause
