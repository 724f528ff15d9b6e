from hopnet.cli.main import main

main()
