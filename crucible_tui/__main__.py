from crucible_tui.cli import main

main()
