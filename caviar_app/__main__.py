from caviar_app.cli import main

main()
