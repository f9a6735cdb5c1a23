export default function ResearchView() {
  return null;
}
