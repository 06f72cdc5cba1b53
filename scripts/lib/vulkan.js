import { existsSync, readdirSync } from "node:fs";
import { installSystemPackage } from "./apt.js";

/** Where Vulkan's loader looks for drivers. */
const DRIVER_FOLDERS = ["/etc/vulkan/icd.d", "/usr/local/share/vulkan/icd.d", "/usr/share/vulkan/icd.d"];

/** Gives the native GPU tests Mesa's software adapter if there is no driver. They themselves report a lack of one. */
export function installVulkanDriver() {
  if (DRIVER_FOLDERS.some((folder) => existsSync(folder) && readdirSync(folder).length > 0)) return;
  try {
    installSystemPackage("mesa-vulkan-drivers");
  } catch (error) {
    console.error(error.message);
  }
}
