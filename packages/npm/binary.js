// Finds the binary, which is in an optional dependency for each platform.

/** Returns the path of the `foveal` command. `FOVEAL_BINARY` names another than this package's. */
exports.findBinary = () => {
  const { env, platform, arch } = process;
  const name = `foveal-${platform}-${arch}`;
  try {
    return env.FOVEAL_BINARY || require.resolve(`${name}/foveal${platform === "win32" ? ".exe" : ""}`);
  } catch {
    throw new Error(`the package ${name}, which has the binary, is not installed`);
  }
};

exports.INSTALL_HINT = "install foveal with its optional dependencies, or set FOVEAL_BINARY to the binary's path";
