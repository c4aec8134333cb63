from reins_bridge.cli import main

main()
