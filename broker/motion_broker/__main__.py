from motion_broker.cli.main import main

raise SystemExit(main())
