from microdash.cli import main

raise SystemExit(main())
