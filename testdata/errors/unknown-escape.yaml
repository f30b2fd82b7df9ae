a: "C:\dir"
